# yaml-language-server: $schema=../../../schema/stream.schema.json
# A trickle needs no executors.
name: shop.newsletter-signup
tier: small
schedule: hourly
input: { size: 2MB }
