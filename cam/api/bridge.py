"""Operations that answer from both planes."""

from cam.api.anchors import AnchorOperations


class BridgeOperations(AnchorOperations):
    pass
