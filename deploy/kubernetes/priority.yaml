apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: turnfold
value: 100000
description: Every model call waits for turnfold, so its servers are scheduled before ordinary pods.
