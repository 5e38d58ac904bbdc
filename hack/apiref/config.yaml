# For crd-ref-docs, which hack/generate runs with the templates in this directory.
processor:
  ignoreTypes: ['v1alpha1\.Mysql[A-Za-z]+List$']
  # "-" is the JSON name of a field that is not part of the API.
  ignoreFields: ['\.TypeMeta$', '\.metadata$', '\.-$']
