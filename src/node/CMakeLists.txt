ballast_layer(node PUBLIC ballast::core)
