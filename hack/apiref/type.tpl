{{- /* A named string or map type is shown as its underlying type, which is what a manifest holds. Only this API's structs get sections. */ -}}
{{- define "type" -}}
{{- $kind := toJson .Kind | trimAll `"` -}}
{{- if eq $kind "POINTER" }}{{ template "type" .UnderlyingType }}
{{- else if eq $kind "SLICE" }}list of {{ template "type" .UnderlyingType }}
{{- else if eq $kind "MAP" }}map of {{ template "type" .ValueType }}
{{- else if eq $kind "BASIC" }}{{ .Name }}
{{- else if eq $kind "ALIAS" }}{{ template "type" .UnderlyingType }}
{{- else if hasPrefix "k8s.io/" .Package }}Kubernetes `{{ .Name }}`
{{- else }}{{ markdownRenderLocalLink .Name }}
{{- end -}}
{{- end -}}
