apiVersion: apps/v1
kind: Deployment
metadata:
  name: turnfold-server
spec:
  selector:
    matchLabels: { app: turnfold-server }
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  template:
    metadata:
      labels: { app: turnfold-server }
    spec:
      priorityClassName: turnfold
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: turnfold-server }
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
        - name: server
          image: turnfold:0.1.0
          args: [serve]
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
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 3Gi }
          ports:
            - { name: http, containerPort: 8787 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          # Not /readyz: with Redis down that would take every replica away, though whole histories still get views.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          # Requests still arrive while the Service learns that the pod is leaving.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
---
apiVersion: v1
kind: Service
metadata:
  name: turnfold
spec:
  selector: { app: turnfold-server }
  ports:
    - { name: http, port: 8787, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: turnfold-server
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: turnfold-server }
  minReplicas: 2
  maxReplicas: 10
  # A replica uses one core at most, and requests begin to queue well before it is full.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 50 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: turnfold-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: turnfold-server }
