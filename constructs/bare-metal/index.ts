export type { Construct } from "constructs";
