export { SambaDomainController } from "./domain-controller";
export type * from "./props";
