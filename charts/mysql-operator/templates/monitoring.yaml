{{- $monitoring := .Values.monitoring | default dict }}
{{- $name := include "risso.name" . }}
{{- $labels := include "risso.labels" . | fromYaml }}
{{- with $monitoring.podMonitors }}
{{- if .enabled }}
{{- /* The operator's series name their cluster's namespace, which that of its own pod must not replace. */}}
{{- $endpoint := dict "honorLabels" true "interval" .interval }}
{{- $watched := empty $.Values.watchNamespace | ternary (dict "any" true) (dict "matchNames" (list $.Values.watchNamespace)) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (dict) (.labels | default dict) $labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "risso.selector" $ | nindent 6 }}
  podMetricsEndpoints: {{- list (merge (dict "port" "metrics") $endpoint) | toYaml | nindent 4 }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-members
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (dict) (.labels | default dict) $labels | toYaml | nindent 4 }}
spec:
  namespaceSelector: {{- $watched | toYaml | nindent 4 }}
  selector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [database, read-replica]}
      - {key: mysql.risso.dev/cluster, operator: Exists}
  podMetricsEndpoints:
    - {{- merge (dict "port" "agent-probe") $endpoint | toYaml | nindent 6 }}
    # The exporter's series get the labels that the agent's have.
    - {{- merge (dict "port" "metrics") $endpoint | toYaml | nindent 6 }}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_mysql_risso_dev_cluster], targetLabel: mysql_cluster}
        - {sourceLabels: [__meta_kubernetes_pod_name], targetLabel: member}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-proxies
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (dict) (.labels | default dict) $labels | toYaml | nindent 4 }}
spec:
  namespaceSelector: {{- $watched | toYaml | nindent 4 }}
  selector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [proxy, gateway]}
      - {key: mysql.risso.dev/cluster, operator: Exists}
  podMetricsEndpoints:
    # HAProxy has this port only with spec.haproxy.metrics.
    - {{- merge (dict "port" "metrics") $endpoint | toYaml | nindent 6 }}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_mysql_risso_dev_cluster], targetLabel: mysql_cluster}
{{- end }}
{{- end }}
{{- with $monitoring.alerts }}
{{- if .enabled }}
{{- $rules := list }}
{{- $unknown := .disabled | default list }}
{{- range $.Files.Get "monitoring/alerts.yaml" | replace "MAX_BACKUP_AGE_HOURS" (toString .maxBackupAgeHours) | fromYamlArray }}
  {{- $_ := set .annotations "description" "See `kubectl mysql status {{ $labels.mysql_cluster }} -n {{ $labels.namespace }}`" }}
  {{- if has .alert $unknown }}{{ $unknown = without $unknown .alert }}{{ else }}{{ $rules = append $rules . }}{{ end }}
{{- end }}
{{- if $unknown }}{{ fail (printf "monitoring.alerts.disabled names no alert: %s" (join ", " $unknown)) }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (dict) (.labels | default dict) $labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: risso
      rules: {{- toYaml $rules | nindent 8 }}
{{- end }}
{{- end }}
{{- with $monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (dict) (.labels | default dict) $labels | toYaml | nindent 4 }}
data: {{- dict "risso.json" ($.Files.Get "monitoring/dashboard.json") | toYaml | nindent 2 }}
{{- end }}
{{- end }}
