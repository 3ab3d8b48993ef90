export type { ChartLocation } from "./chart-source";
export { HelmChart, type HelmChartProps } from "./helm-chart";
export type { HelmValues } from "./helm-values";
export { Manifest, type ManifestBody, type ManifestOptions, type ManifestProps } from "./manifest";
