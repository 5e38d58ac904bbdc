{{- /* crd-ref-docs leaves out the CEL rules, which hold many of the limits, so this template reads the markers itself. */ -}}
{{- define "limits" -}}
{{- $prefix := "kubebuilder:validation:" -}}
{{- $limits := list -}}
{{- if index .Markers "required" }}{{ $limits = append $limits "Required" }}{{ end -}}

{{- $element := .Type -}}
{{- if has (toJson $element.Kind | trimAll `"`) (list "POINTER" "SLICE") }}{{ $element = $element.UnderlyingType }}{{ end -}}
{{- with $element.ValueType }}{{ $element = . }}{{ end -}}

{{- $allowed := list -}}
{{- range or (index .Markers (print $prefix "Enum")) (index $element.Markers (print $prefix "Enum")) -}}
  {{- range . }}{{ $allowed = append $allowed . }}{{ end -}}
{{- else -}}
  {{- range $element.EnumValues }}{{ $allowed = append $allowed .Name }}{{ end -}}
{{- end -}}
{{- with $allowed }}{{ $limits = append $limits (printf "One of `%s`" (join "`, `" .)) }}{{ end -}}

{{- range .Validation -}}
  {{- if not (regexMatch "^(Enum|Required|Optional):" .) -}}
    {{- $limits = append $limits (replace "items:" "Each item's " . | replace "|" `\|`) -}}
  {{- end -}}
{{- end -}}

{{- /* The rules of a struct are listed in that struct's own section. */ -}}
{{- if or (not $element.Fields) (hasPrefix "k8s.io/" $element.Package) -}}
  {{- range list $element.Markers .Markers -}}
    {{- range index . (print $prefix "XValidation") -}}
      {{- $limits = append $limits (regexReplaceAll `[<|*_\\]` .Message `\$0`) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{ uniq $limits | join "<br>" }}
{{- end -}}
