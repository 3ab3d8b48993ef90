apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ .Release.Name }}-values"
data:
  values: |-
    {{ toJson .Values }}
