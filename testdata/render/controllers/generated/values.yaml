first: generated
tag: latest # blamed: flux
