language: typescript
app: node lib/cli/main.js synth
# cdk8s empties this folder before the app starts. The app publishes to dist/ once it has succeeded.
output: .cdk8s.out
