# The servers. Each keeps its name, and with it its volume and its sessions.

apiVersion: v1
kind: Service
metadata:
  name: nodes
spec:
  clusterIP: None
  # A node that takes no new sessions still serves those that it has.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: node}
  ports:
    - {name: grpc, port: 50051}
    - {name: http, port: 8080}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: isqs
spec:
  replicas: 3
  serviceName: nodes
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: node}
  template:
    metadata:
      labels: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: node}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      # The service `isqs` would set ISQS_PORT.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: node}
      containers:
        - name: isqs
          image: isqs
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: ISQS_NODE
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: ISQS_TOKEN_FILE
              value: /run/secrets/isqs/token
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: token, mountPath: /run/secrets/isqs, readOnly: true}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: token
          secret: {secretName: token, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
# TLS ends at the proxy, so only it, the other nodes and Prometheus may reach a node.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nodes
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: node}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: isqs}
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: http
