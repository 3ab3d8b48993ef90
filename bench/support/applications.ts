/** One application of a benchmark, as plain data, so that every contender builds the same thing. */
export interface Application {
  readonly name: string;
  readonly team: string;
  /** A StatefulSet with a claim, rather than a Deployment. */
  readonly stateful: boolean;
  readonly image: string;
  readonly replicas: number;
  readonly port: number;
  readonly env: Readonly<Record<string, string>>;
  /** The content of its ConfigMap. */
  readonly files: Readonly<Record<string, string>>;
  readonly cpuMillis: number;
  readonly memoryMebibytes: number;
  /** The earlier application of its team that it connects to. */
  readonly calls?: string;
}

export const APPLICATIONS_PER_TEAM = 10;

function entries(count: number, entry: (index: number) => [string, string]): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
}

/** Applications that differ in kind, size and settings. The same count always gives the same ones. */
export function applications(count: number): Application[] {
  return Array.from({ length: count }, (_, index) => {
    const place = index % APPLICATIONS_PER_TEAM;
    return {
      name: `app-${index}`,
      team: `team-${Math.floor(index / APPLICATIONS_PER_TEAM)}`,
      stateful: place === 0,
      image: `registry.example.com/app-${index}:1.${index % 17}.${index % 5}`,
      replicas: 1 + (index % 3),
      port: 8000 + (index % 97),
      env: entries(2 + (index % 7), (n) => [`SETTING_${n}`, `value-${index}-${n}`]),
      files: entries(1 + (index % 3), (n) => [`part-${n}.conf`, `name = app-${index}\nhome = \${HOME}/${n}\n`]),
      cpuMillis: 50 * (1 + (index % 4)),
      memoryMebibytes: 64 * (1 + (index % 5)),
      calls: place === 0 ? undefined : `app-${index - 1 - (index % 2) * Math.floor((place - 1) / 2)}`,
    };
  });
}
