export { CronJob, type CronJobProps } from "./cron-job";
export { DaemonSet, type DaemonSetProps } from "./daemon-set";
export { Deployment, type DeploymentProps } from "./deployment";
export type { ExistingPodsProps, ExistingWorkload, WorkloadPatch } from "./existing-workload";
export { Job, type JobProps, type RunProps } from "./job";
export type { LongRunningProps, LongRunningWorkload, RollingUpdate } from "./long-running";
export type { EnvSource, EnvValue, PodField } from "./pod/environment";
export type {
  EmptyDirMount,
  FilesMount,
  HostPathMount,
  InlineClaim,
  Mount,
  MountOptions,
  MountSource,
} from "./pod/mounts";
export type { Action, HttpAction, Probe, ProbeTiming } from "./pod/probes";
export type { ContainerPort } from "./pod/port";
export type {
  ContainerProps,
  ContainerSettings,
  InitContainerSettings,
  DnsProps,
  InitContainerProps,
  PodProps,
} from "./pod/props";
export type { ComputeAmounts, Resources } from "./pod/resources";
export type { Affinity, NodeRule, PodRule, SchedulingProps, Strength, Toleration } from "./pod/scheduling";
export type { ContainerSecurity, PodSecurity, RunAs } from "./pod/security";
export type { Autoscale, DisruptionBudget, ScalingProps } from "./scaling";
export { Service, type ServiceOptions, type ServicePort, type ServiceProps, type ServiceReference } from "./service";
export { StatefulSet, type StatefulSetProps } from "./stateful-set";
export type { Workload, WorkloadOverrides, WorkloadPolicy, WorkloadProps } from "./workload";
