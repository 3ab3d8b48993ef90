import type {
  DeploymentV1SpecTemplateSpec,
  DeploymentV1SpecTemplateSpecAffinity,
  DeploymentV1SpecTemplateSpecContainer,
} from "@cdktf/provider-kubernetes/lib/deployment-v1";

/** The provider's own pod spec. */
export type PodSpec = DeploymentV1SpecTemplateSpec;
/** The provider's own container. */
export type ContainerSpec = DeploymentV1SpecTemplateSpecContainer;
/** The provider's own affinity. */
export type AffinitySpec = DeploymentV1SpecTemplateSpecAffinity;
