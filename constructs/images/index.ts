export type { ContextProps, ImageSource, MainProps } from "./image-source";
