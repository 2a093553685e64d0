apiVersion: batch/v1
kind: CronJob
metadata:
  name: tagbeam-retrain
spec:
  schedule: "0 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 21600
      # The pauses between five tries outlast the lease of a killed pod.
      backoffLimit: 4
      podFailurePolicy:
        rules:
          # Wrong usage and "needs attention" would only happen again.
          - action: FailJob
            onExitCodes: {containerName: retrain, operator: In, values: [2, 3]}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: retrain
              image: tagbeam-worker
              imagePullPolicy: IfNotPresent
              command: [tagbeam, retrain] # The image's own entry point starts a Beam worker.
              args:
                - --corpus=s3://my-bucket/tagged/*.conllu
                - --untagged=s3://my-bucket/feed/ # Raw text. Files that were read may be deleted.
                - --holdout=s3://my-bucket/gold.conllu
                - --registry=s3://my-bucket/models
                - --keep=30
                - --json
                # Threads, to match the request. For a cluster, put its options here instead,
                # as docs/cluster.md lists them.
                - --direct_num_workers=2
              envFrom:
                - secretRef: {name: tagbeam-store, optional: true}
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
