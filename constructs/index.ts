export * from "./terraform";
export * from "./cluster";
export * from "./network";
export * from "./namespaces";
export * from "./config";
export * from "./storage";
export * from "./access";
export * from "./images";
