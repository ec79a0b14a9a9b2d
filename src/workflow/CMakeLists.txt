ballast_layer(workflow PUBLIC ballast::core PRIVATE simdjson::simdjson pugixml::pugixml)
