{{- /* gvList is where crd-ref-docs starts. */ -}}
{{- define "gvList" -}}
<!-- Written by `make generate` from api/v1alpha1 and hack/apiref. Do not edit. -->

# API reference
{{- range $gv := . }}

The kinds of `{{ .GroupVersionString }}` are {{ range $i, $kind := .SortedKinds }}{{ if $i }}, {{ end }}{{ markdownRenderLocalLink $kind }}{{ end }}.
Each also has the usual `apiVersion`, `kind` and `metadata`. A field is optional unless it says Required.
`kubectl explain` describes Kubernetes' own types, as in `kubectl explain mysql.spec.podPolicy.affinity`.
{{- range .SortedKinds }}{{ template "section" $gv.TypeForKind . }}{{ end }}
{{- range .SortedTypes }}{{ if and .Fields .References (not .GVK) }}{{ template "section" . }}{{ end }}{{ end }}
{{- end }}
{{ end -}}

{{- define "section" }}

## {{ .Name }}

{{ template "text" .Doc }}
{{- with .SortedReferences }} Used in {{ range $i, $type := . }}{{ if $i }}, {{ end }}{{ markdownRenderLocalLink $type.Name }}{{ end }}.{{ end }}

| Field | Type | Default | Limits | Description |
|---|---|---|---|---|
{{- range .Fields }}
| `{{ .Name }}` | {{ template "type" .Type }} | {{ with .Default }}`{{ if eq . "{  }" }}{}{{ else }}{{ . }}{{ end }}`{{ end }} | {{ template "limits" . }} | {{ template "text" .Doc }} |
{{- end }}
{{- with index .Markers "kubebuilder:validation:XValidation" }}

Rules:
{{ range . }}
- {{ with .FieldPath }}`{{ trimPrefix "." . }}` {{ end }}{{ template "text" .Message }}
{{- end }}
{{- end }}
{{- end -}}

{{- /* Markdown would take <namespace> for a tag, and a pair of '*' or '_' for emphasis. */ -}}
{{- define "text" -}}
{{ regexReplaceAll `[<|*_\\]` (trim . | replace "\n" " ") `\$0` }}
{{- end -}}
