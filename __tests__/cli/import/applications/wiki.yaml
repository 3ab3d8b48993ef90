# A stateful application in a restricted namespace, behind an Ingress.
apiVersion: v1
kind: Namespace
metadata:
  name: wiki
  labels: { team: docs, pod-security.kubernetes.io/enforce: restricted }
---
apiVersion: v1
kind: Secret
metadata: { name: db, namespace: wiki }
stringData: { password: c4nary-in-a-secret }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: wiki, namespace: wiki }
data:
  THEME: "no"
  start.sh: |
    #!/bin/sh
    echo "`date` ${HOME} \n %{x}"
binaryData: { icon.png: AP/+Cg== }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: attachments, namespace: wiki }
spec: { accessModes: [ReadWriteMany], storageClassName: shared, resources: { requests: { storage: 1024Mi } } }
---
apiVersion: v1
kind: Service
metadata: { name: postgres, namespace: wiki }
spec: { clusterIP: None, selector: { app: postgres }, ports: [{ port: 5432 }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres, namespace: wiki, labels: { tier: data } }
spec:
  serviceName: postgres
  replicas: 2
  selector: { matchLabels: { app: postgres } }
  template:
    metadata: { labels: { app: postgres, tier: data } }
    spec:
      securityContext: { fsGroup: 70, fsGroupChangePolicy: OnRootMismatch, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: postgres
          image: postgres:17-alpine
          ports: [{ containerPort: 5432 }]
          env: [{ name: POSTGRES_PASSWORD, valueFrom: { secretKeyRef: { name: db, key: password } } }]
          securityContext:
            { runAsUser: 70, runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: pgdata, mountPath: /var/lib/postgresql/data, subPath: pg }
            - { name: wal, mountPath: /wal }
  volumeClaimTemplates:
    - metadata: { name: wal }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
    - metadata: { name: pgdata }
      spec: { accessModes: [ReadWriteOnce], storageClassName: fast, resources: { requests: { storage: 20Gi } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: wiki, namespace: wiki, annotations: { owner: docs@example.com } }
spec:
  revisionHistoryLimit: 2
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector: { matchLabels: { app: wiki } }
  template:
    metadata: { labels: { app: wiki, version: "1.10" } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm: { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: wiki } } }
      topologySpreadConstraints:
        - {
            maxSkew: 2,
            topologyKey: zone,
            whenUnsatisfiable: ScheduleAnyway,
            labelSelector: { matchLabels: { app: wiki } },
          }
      initContainers:
        - name: wait
          image: busybox:1.37
          command: [sh, -c, "until nc -z postgres 5432; do sleep 1; done"]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
      containers:
        - name: wiki
          image: ghcr.io/acme/wiki:2
          imagePullPolicy: Always
          ports: [{ name: http, containerPort: 3000 }]
          envFrom: [{ configMapRef: { name: wiki } }, { secretRef: { name: extra, optional: true }, prefix: X_ }]
          env:
            - { name: EMPTY, value: "" }
            - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
          resources: { requests: { cpu: 0.25, memory: 256Mi } }
          readinessProbe: { httpGet: { path: /healthz, port: http, httpHeaders: [{ name: Host, value: wiki }] } }
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
          securityContext:
            { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: scripts, mountPath: /scripts, readOnly: true }
            - { name: files, mountPath: /files }
      volumes:
        - { name: scripts, configMap: { name: wiki, defaultMode: 0755, items: [{ key: start.sh, path: start }] } }
        - { name: files, persistentVolumeClaim: { claimName: attachments } }
---
apiVersion: v1
kind: Service
metadata: { name: wiki-http, namespace: wiki }
spec: { type: NodePort, selector: { app: wiki }, ports: [{ port: 80, targetPort: http }] }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: wiki, namespace: wiki }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: wiki }
  maxReplicas: 5
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 60 } } }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: keep-one, namespace: wiki }
spec: { minAvailable: 1, selector: { matchLabels: { app: postgres } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: wiki, namespace: wiki }
spec:
  ingressClassName: nginx
  rules:
    - host: wiki.example.com
      http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: wiki-http, port: { number: 80 } } } }] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: deny-ingress, namespace: wiki }
spec: { podSelector: {} }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: database, namespace: wiki }
spec:
  podSelector: { matchLabels: { app: postgres } }
  ingress: [{ from: [{ podSelector: { matchLabels: { app: wiki } } }], ports: [{ port: 5432 }] }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: public, namespace: wiki }
spec:
  podSelector: { matchLabels: { app: wiki } }
  ingress:
    - from:
        [
          { ipBlock: { cidr: 10.0.0.0/8, except: [10.9.0.0/16] } },
          { namespaceSelector: { matchLabels: { role: edge } } },
        ]
      ports: [{ port: http }]
