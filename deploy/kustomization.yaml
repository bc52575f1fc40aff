# kubectl apply -k deploy
#
# It needs the secrets `token` and `tls`: see docs/operating.md. A further node needs a replica, a line in ISQS_PEERS,
# and a line in each backend of haproxy.cfg.

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: isqs
resources:
  - kubernetes/namespace.yaml
  - kubernetes/nodes.yaml
  - kubernetes/proxy.yaml
images:
  - name: isqs
    newName: registry.example.org/isqs
    newTag: 0.1.0
configMapGenerator:
  - name: settings
    literals:
      - ISQS_ALLOWED_HOSTS=isqs.example.org
      - ISQS_LOG_FORMAT=json
      - ISQS_PUBLIC_METRICS=true
      - >-
        ISQS_PEERS=isqs-0=isqs-0.nodes:50051,
        isqs-1=isqs-1.nodes:50051,
        isqs-2=isqs-2.nodes:50051
  - name: haproxy
    files: [haproxy.cfg]
