ballast_layer(failover PUBLIC ballast::placement)
