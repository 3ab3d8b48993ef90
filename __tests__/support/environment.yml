# What the tests need beyond the project's environment.yml. `npm test` installs both into .keelson/toolchain.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - opentofu=1.11.5
  - terraform-provider-aws=6.25.0
  - terraform-provider-google=6.49.2
  - kubernetes-node=1.34.3
  - kubernetes-helm=4.2.0
  - coredns=1.8.4
  - moto=5.1.22
  - flask=3.1.3
  - flask-cors=6.0.2
  - trivy=0.70.0
  - actionlint=1.7.12
  - openssl=3.6.5
