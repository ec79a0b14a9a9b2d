ballast_layer(balancers PUBLIC ballast::node)
