# Node agents, batch work and RBAC, and a pod with a field that the provider lacks.
apiVersion: v1
kind: ServiceAccount
metadata: { name: agent }
automountServiceAccountToken: false
imagePullSecrets: [{ name: registry }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: read-pods }
rules: [{ apiGroups: [""], resources: [pods], verbs: [get, list] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: read-pods }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: read-pods }
subjects: [{ kind: ServiceAccount, name: agent, namespace: telemetry }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { name: agent } }
  updateStrategy: { rollingUpdate: { maxUnavailable: 25% } }
  template:
    metadata: { labels: { name: agent } }
    spec:
      serviceAccountName: agent
      hostNetwork: true
      hostPID: true
      priorityClassName: system-node-critical
      tolerations: [{ operator: Exists }, { key: dedicated, value: db, effect: NoSchedule }]
      dnsConfig: { options: [{ name: ndots, value: "1" }] }
      containers:
        - name: agent
          image: ghcr.io/acme/agent:5
          args: [--path=/host, ""]
          ports: [{ containerPort: 9100 }]
          securityContext: { privileged: true }
          volumeMounts:
            - { name: root, mountPath: /host, readOnly: true, mountPropagation: HostToContainer }
            - { name: identity, mountPath: /identity }
      volumes:
        - { name: root, hostPath: { path: / } }
        - name: identity
          projected:
            sources:
              - serviceAccountToken: { audience: vault, path: token }
              - downwardAPI: { items: [{ path: labels, fieldRef: { fieldPath: metadata.labels } }] }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: compact }
spec:
  schedule: "0 4 1 1 *"
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 600
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{ name: compact, image: "ghcr.io/acme/compact:1" }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: backfill }
spec:
  template:
    metadata: { labels: { task: backfill } }
    spec:
      restartPolicy: Never
      containers: [{ name: backfill, image: "ghcr.io/acme/compact:1" }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: collector }
spec:
  selector: { matchLabels: { app: collector } }
  template:
    metadata: { labels: { app: collector } }
    spec:
      initContainers: [{ name: proxy, image: "ghcr.io/acme/proxy:1", restartPolicy: Always }]
      containers:
        - name: collector
          image: ghcr.io/acme/collector:1
          env: [{ name: EMPTY, value: "" }]
          ports: [{ containerPort: 4317 }]
          resources: { limits: { cpu: 0.5, memory: 1024Mi } }
---
apiVersion: v1
kind: Service
metadata: { name: collector }
spec: { selector: { app: collector }, ports: [{ name: otlp, port: 4317, appProtocol: grpc }] }
---
apiVersion: v1
kind: Service
metadata: { name: upstream }
spec: { type: ExternalName, externalName: otel.example.com }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: from-a-chart, annotations: { meta.helm.sh/release-name: other } }
