/** From the first number up to, but not including, the second. */
export type Interval<T> = readonly [T, T];

/** A set of ports or addresses: intervals in order, with a gap between each two. */
export type Intervals<T> = readonly Interval<T>[];

type Point = number | bigint;

export function unite<T extends Point>(intervals: readonly Interval<T>[]): Intervals<T> {
  const result: [T, T][] = [];
  for (const [start, end] of intervals.toSorted((a, b) => (a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : 0))) {
    const last = result.at(-1);
    if (last === undefined || start > last[1]) result.push([start, end]);
    else if (end > last[1]) last[1] = end;
  }
  return result;
}

export function union<T extends Point>(a: Intervals<T>, b: Intervals<T>): Intervals<T> {
  return a.length === 0 || a === b ? b : b.length === 0 ? a : unite([...a, ...b]);
}

export function intersection<T extends Point>(a: Intervals<T>, b: Intervals<T>): Intervals<T> {
  if (a === b) return a;
  const result: Interval<T>[] = [];
  for (let i = 0, j = 0, x = a[0], y = b[0]; x !== undefined && y !== undefined; x = a[i], y = b[j]) {
    const start = x[0] > y[0] ? x[0] : y[0];
    const end = x[1] < y[1] ? x[1] : y[1];
    if (start < end) result.push([start, end]);
    if (x[1] < y[1]) i++;
    else j++;
  }
  return result;
}

export function difference<T extends Point>(a: Intervals<T>, b: Intervals<T>): Intervals<T> {
  const result: Interval<T>[] = [];
  let j = 0;
  for (const [first, end] of a) {
    let start = first;
    for (let hole = b[j]; hole !== undefined && hole[0] < end; hole = b[++j]) {
      if (hole[0] > start) result.push([start, hole[0]]);
      if (hole[1] > start) start = hole[1];
      if (hole[1] > end) break;
    }
    if (start < end) result.push([start, end]);
  }
  return result;
}
