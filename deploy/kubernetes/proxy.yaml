# The one address that clients know. The proxies keep no state.

apiVersion: v1
kind: Service
metadata:
  name: isqs
spec:
  type: LoadBalancer
  selector: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: proxy}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: https, port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: proxy
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: proxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: isqs, app.kubernetes.io/component: proxy}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: haproxy
          image: docker.io/library/haproxy:2.6
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: https, containerPort: 8080}
          env:
            - {name: CERTIFICATE, value: /run/secrets/tls/tls.crt}
          volumeMounts:
            - {name: configuration, mountPath: /usr/local/etc/haproxy, readOnly: true}
            - {name: tls, mountPath: /run/secrets/tls, readOnly: true}
          livenessProbe:
            tcpSocket: {port: https}
          readinessProbe:
            tcpSocket: {port: https}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: configuration
          configMap: {name: haproxy}
        - name: tls
          secret: {secretName: tls, defaultMode: 0440}
