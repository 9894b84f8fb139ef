//! JMESPath in Kyverno's dialect: compiled once, evaluated directly on `Value`.
