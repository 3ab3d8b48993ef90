/** `spec.containers[0].image`, or `metadata.labels["a.b/c"]`. */
export function formatPath(path: readonly (string | number)[]): string {
  return path.reduce<string>(extendPath, "");
}

export function extendPath(path: string, step: string | number): string {
  if (typeof step === "number" || !/^[\w-]+$/.test(step)) return `${path}[${JSON.stringify(step)}]`;
  return path === "" ? step : `${path}.${step}`;
}
