export interface ImageBuild {
  readonly reference: string;
}
