apiVersion: v1
kind: Service
metadata:
  {{- include "etcdlint.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "etcdlint.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
