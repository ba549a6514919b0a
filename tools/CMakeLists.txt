add_mask_tool(mask-opt mask-opt)
