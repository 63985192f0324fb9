/* The part of libgstanalytics-1.0's ABI that is used, as its headers have it from 1.24 on. */
#include <gst/gst.h>

typedef struct {
  guint id;
  GstMeta *meta;
} Mtd;

/* An entry's type is a pointer to this, which goes on beyond what is declared. */
typedef struct {
  const char *name;
  gboolean (*transform) (GstBuffer *to, Mtd *mtd, GstBuffer *from, GQuark type, gpointer data);
} MtdImpl;

typedef struct {
  gsize entries, bytes;
} InitParams;

enum { REL_CONTAIN = 1 << 2, REL_RELATE_TO = 1 << 3, REL_ANY = G_MAXINT };
enum { SEGMENTATION_INSTANCE = 1 };

/* F (result, our name, its symbol, parameters) */
#define ANALYTICS_1_24(F) \
  F (GstMeta *, get_meta, gst_buffer_get_analytics_relation_meta, (GstBuffer *)) \
  F (GstMeta *, add_meta, gst_buffer_add_analytics_relation_meta_full, (GstBuffer *, InitParams *)) \
  F (gsize, length, gst_analytics_relation_get_length, (GstMeta *)) \
  F (gboolean, iterate, gst_analytics_relation_meta_iterate, (GstMeta *, gpointer *, const MtdImpl *, Mtd *)) \
  F (gboolean, relate, gst_analytics_relation_meta_set_relation, (GstMeta *, gint, guint, guint)) \
  F (gint, relation, gst_analytics_relation_meta_get_relation, (GstMeta *, guint, guint)) \
  F (gboolean, related, gst_analytics_relation_meta_get_direct_related, \
      (GstMeta *, guint, gint, const MtdImpl *, gpointer *, Mtd *)) \
  F (gpointer, add, gst_analytics_relation_meta_add_mtd, (GstMeta *, const MtdImpl *, gsize, Mtd *)) \
  F (gpointer, data, gst_analytics_relation_meta_get_mtd_data, (GstMeta *, guint)) \
  F (gsize, size, gst_analytics_mtd_get_size, (Mtd *)) \
  F (const MtdImpl *, type, gst_analytics_mtd_get_mtd_type, (Mtd *)) \
  F (const MtdImpl *, od_type, gst_analytics_od_mtd_get_mtd_type, (void)) \
  F (gboolean, add_od, gst_analytics_relation_meta_add_od_mtd, (GstMeta *, GQuark, gint, gint, gint, gint, gfloat, Mtd *)) \
  F (gboolean, od_location, gst_analytics_od_mtd_get_location, (Mtd *, gint *, gint *, gint *, gint *, gfloat *)) \
  F (GQuark, od_label, gst_analytics_od_mtd_get_obj_type, (Mtd *)) \
  F (const MtdImpl *, cls_type, gst_analytics_cls_mtd_get_mtd_type, (void)) \
  F (gboolean, add_cls, gst_analytics_relation_meta_add_one_cls_mtd, (GstMeta *, gfloat, GQuark, Mtd *)) \
  F (gsize, cls_length, gst_analytics_cls_mtd_get_length, (Mtd *)) \
  F (GQuark, cls_label, gst_analytics_cls_mtd_get_quark, (Mtd *, gsize)) \
  F (gfloat, cls_level, gst_analytics_cls_mtd_get_level, (Mtd *, gsize)) \
  F (gboolean, add_tracking, gst_analytics_relation_meta_add_tracking_mtd, (GstMeta *, guint64, GstClockTime, Mtd *)) \
  F (gboolean, set_last_seen, gst_analytics_tracking_mtd_update_last_seen, (Mtd *, GstClockTime)) \
  F (gboolean, set_lost, gst_analytics_tracking_mtd_set_lost, (Mtd *))

#define ANALYTICS_1_26(F) \
  F (const MtdImpl *, segmentation_type, gst_analytics_segmentation_mtd_get_mtd_type, (void)) \
  F (GstBuffer *, mask, gst_analytics_segmentation_mtd_get_mask, (Mtd *, gint *, gint *, guint *, guint *)) \
  F (gboolean, add_segmentation, gst_analytics_relation_meta_add_segmentation_mtd, \
      (GstMeta *, GstBuffer *, gint, gsize, guint *, gint, gint, guint, guint, Mtd *))
