export * from "./terraform";
export * from "./cluster";
