ballast_layer(study PUBLIC ballast::placement ballast::workflow ballast::balancers ballast::sim ballast::failover)
