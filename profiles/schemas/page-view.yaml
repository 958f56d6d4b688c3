$schema: https://json-schema.org/draft-07/schema#
title: shop/page-view
type: object
properties:
  $schema: { type: string }
  meta:
    type: object
    properties:
      id: { type: string }
      dt: { type: string, format: date-time }
      domain: { type: string }
  path: { type: string }
  customer_id: { type: [integer, 'null'] }
  load_seconds: { type: number }
  signed_in: { type: boolean }
  experiments: { type: object, additionalProperties: { type: string } }
  products: { type: array, items: { type: integer } }
