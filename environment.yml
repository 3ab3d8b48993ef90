# The toolchain of `npm start`. The tests add __tests__/support/environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - terraform=1.15.5
  - terraform-provider-kubernetes=2.37.1
  - terraform-provider-helm=3.1.1
  - terraform-provider-random=3.7.2
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - etcd=3.4.16
  - crane=0.21.6
