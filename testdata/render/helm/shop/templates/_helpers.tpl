{{/* A "}}" in a comment. */}}
{{- define "shop.labels" -}}
app: {{ .Chart.Name }}
{{- with.Values.global.labels }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "shop.probe" -}}
httpGet:
  port: {{ .port }}
{{- end }}
