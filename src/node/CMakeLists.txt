ballast_layer(node PUBLIC ballast::workload)
