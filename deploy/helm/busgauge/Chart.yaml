apiVersion: v2
name: busgauge
description: Watches the transfer bandwidth of a cluster's GPUs.
version: 0.3.0
appVersion: 0.3.0
