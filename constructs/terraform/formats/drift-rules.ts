export interface DriftRule {
  readonly reason: string;
}
