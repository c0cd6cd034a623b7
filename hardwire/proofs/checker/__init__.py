"""The trusted checker. It reads stored weights, and believes no builder, simulator or search."""
