# The operator does not start unless this kind exists. No test uses it, so it needs no schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sparkconnects.sparkoperator.k8s.io
  annotations: { api-approved.kubernetes.io: 'unapproved, for tests only' }
spec:
  group: sparkoperator.k8s.io
  names: { kind: SparkConnect, plural: sparkconnects }
  scope: Namespaced
  versions:
    - { name: v1alpha1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }
