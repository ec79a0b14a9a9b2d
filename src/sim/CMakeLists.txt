ballast_layer(sim PUBLIC ballast::node)
