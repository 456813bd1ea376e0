# A worker takes no requests, so it has no probes and no priority: what one leaves undone, the other picks up.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: turnfold-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: turnfold-worker }
  template:
    metadata:
      labels: { app: turnfold-worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - { name: tmp, emptyDir: {} }
      containers:
        - name: worker
          image: turnfold:0.1.0
          args: [worker]
          envFrom:
            - configMapRef: { name: turnfold }
            - secretRef: { name: turnfold }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          resources:
            requests: { cpu: 250m, memory: 2Gi }
            limits: { memory: 3Gi }
