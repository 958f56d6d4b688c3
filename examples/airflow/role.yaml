# What SparkKubernetesOperator does in the fleet's namespace. Bind it to the account of Airflow's connection.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refine-airflow
rules:
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications, sparkapplications/status]
    verbs: [create, get, delete]
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, patch]
  - apiGroups: ['']
    resources: [pods/log, events]
    verbs: [get, list, watch]
