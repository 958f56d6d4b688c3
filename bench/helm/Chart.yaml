apiVersion: v2
name: refine
description: Renders the same documents as cdk8s-refine does for the benchmark's fleet, and checks nothing
version: 0.0.0
