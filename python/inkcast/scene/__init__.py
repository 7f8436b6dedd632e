"""What is drawn: meshes, materials, textures, cameras and lights."""
