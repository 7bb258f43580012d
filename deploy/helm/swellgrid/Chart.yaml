apiVersion: v2
name: swellgrid
description: A coordinator and GPU workers that export the projects of the Swell desktop app
type: application
kubeVersion: ">=1.25.0-0"
# Both are the release's number, as in the top CMakeLists.txt.
version: 0.3.0
appVersion: 0.3.0
