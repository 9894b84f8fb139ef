apiVersion: cli.kyverno.io/v1alpha1
kind: Value # warning: unknown-kind
