apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "risso.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "risso.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{- include "risso.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "risso.selector" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "risso.serviceAccount" . | quote }}
      {{- with .Values.podSecurityContext }}
      securityContext: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "risso.operatorImage" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - operator
            - --leader-elect
            - --agent-image=$(AGENT_IMAGE)
            - --watch-nodes={{ .Values.watchNodes }}
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --max-concurrent-reconciles={{ .Values.maxConcurrentReconciles }}
            - --max-concurrent-upgrades={{ .Values.maxConcurrentUpgrades }}
            - --log-level={{ .Values.logLevel }}
            {{- with .Values.watchNamespace }}
            - --namespace={{ . }}
            {{- end }}
            {{- range $program := list "mysql" "exporter" "haproxy" }}
            {{- with (get $.Values $program | default dict).image }}
            - {{ printf "--%s-image=%s" $program . | quote }}
            {{- end }}
            {{- end }}
            {{- with .Values.imageRegistry }}
            - {{ print "--image-registry=" . | quote }}
            {{- end }}
            {{- with include "risso.versionService.endpoint" . }}
            - {{ print "--version-service-endpoint=" . | quote }}
            {{- end }}
          env:
            - name: AGENT_IMAGE
              value: {{ include "risso.image" . | quote }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 2
            timeoutSeconds: 5
          {{- with .Values.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.containerSecurityContext }}
          securityContext: {{- toYaml . | nindent 12 }}
          {{- end }}
