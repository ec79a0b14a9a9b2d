ballast_layer(workload PUBLIC ballast::core PRIVATE OpenSSL::Crypto)
