# One desktop a pod, at http://deskhand-0.deskhand:8000/mcp, http://deskhand-1.deskhand:8000/mcp and so on.
# First: kubectl create secret generic deskhand --from-literal=token=$(openssl rand -hex 16)
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: deskhand
spec:
  replicas: 1
  serviceName: deskhand
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: deskhand
  template:
    metadata:
      labels:
        app.kubernetes.io/name: deskhand
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: deskhand
          # Your own build of packaging/Containerfile.
          image: registry.example/deskhand:0.1.0
          ports:
            - name: mcp
              containerPort: 8000
          env:
            - name: DESKHAND_TOKEN
              valueFrom:
                secretKeyRef:
                  name: deskhand
                  key: token
            - name: DESKHAND_MAX_DESKTOPS
              value: "1"
            - name: POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: DESKHAND_ALLOW_HOST
              value: >-
                $(POD).deskhand,
                $(POD).deskhand.$(NAMESPACE),
                $(POD).deskhand.$(NAMESPACE).svc,
                $(POD).deskhand.$(NAMESPACE).svc.cluster.local
          readinessProbe:
            httpGet:
              path: /healthz
              port: mcp
          livenessProbe:
            httpGet:
              path: /healthz
              port: mcp
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              memory: 3Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: home
              mountPath: /home/deskhand
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: 2Gi
  # What applications save outlives the pod.
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 5Gi
---
# Headless: a desktop lives in one pod, so its calls must not be balanced across several.
apiVersion: v1
kind: Service
metadata:
  name: deskhand
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: deskhand
  ports:
    - name: mcp
      port: 8000
      targetPort: mcp
---
# Nothing goes out, not even DNS. Only pods of this namespace with the client's label come in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deskhand
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: deskhand
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              deskhand-client: "true"
      ports:
        - port: mcp
  egress: []
